"""Every view as a function from data to a Plotly figure."""
