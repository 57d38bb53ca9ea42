"""What each lesson shows and lets the reader change."""
