"""Reading SEM pictures, with their scale and without their data bar."""
