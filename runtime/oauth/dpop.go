package oauth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	dpopScheme      = "DPoP"
	dpopNonceHeader = "DPoP-Nonce"
)

func newDPoPKey() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return key.Bytes()
}

// prove adds to req a proof that the sender holds the key (RFC 9449). accessToken and nonce may be empty.
func prove(req *http.Request, rawKey []byte, accessToken, nonce string) error {
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), rawKey)
	if err != nil {
		return fmt.Errorf("the saved DPoP key is damaged; log in again: %w", err)
	}
	point, err := key.PublicKey.Bytes()
	if err != nil {
		return err
	}
	encode := base64.RawURLEncoding.EncodeToString
	claims := jwt.MapClaims{
		"jti": rand.Text(),
		"htm": req.Method,
		"htu": origin(req.URL) + req.URL.EscapedPath(),
		"iat": time.Now().Unix(),
	}
	if accessToken != "" {
		hash := sha256.Sum256([]byte(accessToken))
		claims["ath"] = encode(hash[:])
	}
	if nonce != "" {
		claims["nonce"] = nonce
	}
	proof := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	proof.Header["typ"] = "dpop+jwt"
	x, y := point[1:33], point[33:]
	proof.Header["jwk"] = map[string]string{"kty": "EC", "crv": "P-256", "x": encode(x), "y": encode(y)}
	signed, err := proof.SignedString(key)
	req.Header.Set(dpopScheme, signed)
	return err
}

// provingTransport adds proofs to the tries of one token request.
type provingTransport struct {
	key   []byte
	nonce string
	next  http.RoundTripper
}

func (t *provingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if err := prove(req, t.key, "", t.nonce); err != nil {
		_ = req.Body.Close()
		return nil, err
	}
	resp, err := t.next.RoundTrip(req)
	if err == nil && resp.Header.Get(dpopNonceHeader) != "" {
		t.nonce = resp.Header.Get(dpopNonceHeader)
	}
	return resp, err
}
