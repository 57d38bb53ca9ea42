"""One module for each page. Pages only arrange things."""
