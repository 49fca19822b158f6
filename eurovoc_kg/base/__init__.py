"""What every package uses: errors, settings, documents, files, batches, workers and matrices."""
