"""Read and write bibliographic files. `registry` lists the formats, and each format has one module."""
