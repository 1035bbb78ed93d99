package oauthtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// ResourcePath is where [Provider.Protect] serves the resource's metadata.
const ResourcePath = "/.well-known/oauth-protected-resource"

// Protect lets through only requests with one of the provider's tokens for the server's origin.
func (p *Provider) Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		resource := "http://" + r.Host
		if r.URL.Path == ResourcePath {
			doc := map[string]any{"resource": resource, "authorization_servers": []string{p.URL}}
			if p.Resource != nil {
				p.Resource(doc)
			}
			WriteJSON(w, http.StatusOK, doc)
			return
		}
		if scheme, problem := p.checkToken(w, r, resource); problem != "" {
			challenge := fmt.Sprintf(`%s error=%q, resource_metadata=%q`, scheme, problem, resource+ResourcePath)
			w.Header().Set("WWW-Authenticate", challenge)
			Refuse(w, http.StatusUnauthorized, problem)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (p *Provider) checkToken(w http.ResponseWriter, r *http.Request, resource string) (scheme, problem string) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	l := p.loginOf(r)
	switch {
	case l == nil || l.resource != resource:
	case scheme == "Bearer" && l.dpopKey == "":
		return scheme, ""
	case scheme == "DPoP":
		if key, problem := checkProof(w, r, token); problem != "" || key == l.dpopKey {
			return scheme, problem
		}
	}
	return "Bearer", "invalid_token"
}

func (p *Provider) loginOf(r *http.Request) *login {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if l := p.access[token]; l != nil && !l.ended {
		return l
	}
	return nil
}

// Require reports whether the request's token has scope, and otherwise answers that it needs it.
func (p *Provider) Require(w http.ResponseWriter, r *http.Request, scope string) bool {
	if l := p.loginOf(r); l != nil && slices.Contains(strings.Fields(l.scope), scope) {
		return true
	}
	w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, scope))
	Refuse(w, http.StatusForbidden, "insufficient_scope")
	return false
}

// checkProof verifies a DPoP proof, and demands a nonce that differs from host to host. It returns
// the proof's public key, or an OAuth error code.
func checkProof(w http.ResponseWriter, r *http.Request, accessToken string) (key, problem string) {
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(r.Header.Get("DPoP"), claims, func(proof *jwt.Token) (any, error) {
		jwk, _ := proof.Header["jwk"].(map[string]any)
		x, _ := base64.RawURLEncoding.DecodeString(fmt.Sprint(jwk["x"]))
		y, _ := base64.RawURLEncoding.DecodeString(fmt.Sprint(jwk["y"]))
		key = fmt.Sprint(jwk["x"], jwk["y"])
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{4}, x, y))
	})
	hash := sha256.Sum256([]byte(accessToken))
	fitsRequest := claims["htm"] == r.Method && claims["htu"] == "http://"+r.Host+r.URL.Path
	fitsToken := accessToken == "" || claims["ath"] == base64.RawURLEncoding.EncodeToString(hash[:])
	if err != nil || !fitsRequest || !fitsToken {
		return "", "invalid_dpop_proof"
	}
	if claims["nonce"] != r.Host {
		w.Header().Set("DPoP-Nonce", r.Host)
		return "", "use_dpop_nonce"
	}
	return key, ""
}
