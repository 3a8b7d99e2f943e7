"""One module per group of routes, each with a `router` that web/app.py lists."""
