"""The fast paths. Each gives the ranks that its measure's definition gives."""
