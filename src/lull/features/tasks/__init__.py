"""Tasks where the user keeps them: text files, Taskwarrior and CalDAV. Lull only reads them."""
