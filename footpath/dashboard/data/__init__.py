"""What a page is asked, the views that it counts, and the result that it gives."""
