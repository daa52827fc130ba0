"""What an anonymous crawl knows of each page. Only what it finds public is ever suggested."""
