"""What English and PinYin share: the search, fields of knowledge, teaching, features and their weights."""
