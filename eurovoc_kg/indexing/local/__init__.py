"""What a house adds to a model: a layer learnt from its own documents, synonyms and bans."""
