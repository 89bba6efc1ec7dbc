"""A small BiLSTM task model over a frozen model's mixed layers (Peters et al. 2018): its training and scores."""
