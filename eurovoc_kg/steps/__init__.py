"""The steps of the pipeline. Each reads earlier layers, computes, and writes one layer."""
