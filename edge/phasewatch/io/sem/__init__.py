"""Reading SEM images, with their scale and without their data bar."""
