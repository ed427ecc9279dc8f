"""Is the verifier still callable, and is the gate real?"""
