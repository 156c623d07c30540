# Only other compiled modules use this one; its .pxd is the interface.
