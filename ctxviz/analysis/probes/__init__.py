"""What can be read off each site: senses, labels, the layer mix, redundancy and influence."""
