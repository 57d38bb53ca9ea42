"""What needs a model's weights: interventions, embeddings and the worked calculation."""
