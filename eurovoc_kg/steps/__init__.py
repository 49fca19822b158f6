"""The steps: each module declares one derived layer, and `pipeline` has their order."""
