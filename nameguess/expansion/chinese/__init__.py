"""Chinese schemas: tell PinYin from English, and expand it."""
