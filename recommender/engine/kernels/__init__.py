"""The only code that knows about SIMD vectors."""
