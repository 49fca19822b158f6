"""What one document says: keywords, names, places, dates, citations, goods and summaries."""
