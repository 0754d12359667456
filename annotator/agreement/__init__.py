"""How far annotators agree, and settling their disputes."""
