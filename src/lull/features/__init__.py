"""One folder for each feature: its service, its adapters and its tables. lull/app.py lists the services."""
