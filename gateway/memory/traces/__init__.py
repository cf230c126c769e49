"""Why a pack held what it did, and what its reader thought of it."""
