"""Features, read-outs, the decoder, the recognizer and the model file."""
