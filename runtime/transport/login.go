package transport

// LoginLimits are what a server's entry in an editor's file says about logging in to it.
type LoginLimits struct {
	// Scopes, if there are any, are the most that a login may ask for.
	Scopes []string
	// ClientID and ClientSecret name a client that is already registered, and RedirectURL is
	// the address that it was registered with. Each applies unless the user gave another.
	ClientID, ClientSecret, RedirectURL string
}

// A LimitedAuthorizer is an [Authorizer] that asks for its own tokens, and can be kept within limits.
type LimitedAuthorizer interface {
	Authorizer
	// Limit returns an Authorizer that keeps within the limits, and leaves the receiver as it was.
	Limit(LoginLimits) Authorizer
}
