"""Clinical prediction studies, replicated as an executable book."""
