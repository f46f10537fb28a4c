"""From stored scores to means, differences and p-values. Nothing here words or formats them."""
