"""One reader for each of the field's formats: `recognises(file, head)` and `read(files)`."""
