"""What outlasts a page: the store, visitors' work, the training queue and the routes."""
