package proxy

// Effective lets a test wait until the hold has kept something back.
func (h *Hold) Effective() (effective bool) {
	h.proxy.locked(func() { effective = h.effective })
	return effective
}
