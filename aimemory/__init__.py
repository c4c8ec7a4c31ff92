"""An AI member for Red, with a memory that people govern."""
