"""Training with torch. Reads only the store, and shares features and formats with edge."""
