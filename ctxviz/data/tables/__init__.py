"""Tables of uses and of pairs, as people save them."""
