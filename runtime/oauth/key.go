package oauth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpgen/mcpgen/internal/textfile"
)

// signingKey is a client's private key, with the JWT algorithms that it can serve, best first.
type signingKey struct {
	key        crypto.PrivateKey
	algorithms []string
}

func parseSigningKey(data []byte) (signingKey, error) {
	key, err := parsePrivateKey(data)
	if err != nil {
		return signingKey{}, fmt.Errorf("the private key: %w", err)
	}
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return signingKey{key, []string{"RS256", "PS256", "RS384", "PS384", "RS512", "PS512"}}, nil
	case ed25519.PrivateKey:
		return signingKey{key, []string{"EdDSA"}}, nil
	case *ecdsa.PrivateKey:
		if algorithm, ok := map[int]string{256: "ES256", 384: "ES384", 521: "ES512"}[key.Params().BitSize]; ok {
			return signingKey{key, []string{algorithm}}, nil
		}
	}
	return signingKey{}, errors.New("the private key cannot sign a JWT; " +
		"use RSA, Ed25519, or ECDSA on P-256, P-384 or P-521")
}

// parsePrivateKey skips the certificates and curve parameters that share a file with a key.
func parsePrivateKey(data []byte) (crypto.PrivateKey, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		switch {
		case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
			return nil, errors.New(`it is encrypted; decrypt it with "openssl pkey"`)
		case block.Type == "PRIVATE KEY":
			return x509.ParsePKCS8PrivateKey(block.Bytes)
		case block.Type == "RSA PRIVATE KEY":
			return x509.ParsePKCS1PrivateKey(block.Bytes)
		case block.Type == "EC PRIVATE KEY":
			return x509.ParseECPrivateKey(block.Bytes)
		}
	}
	return nil, errors.New(`found no PEM block that starts with "-----BEGIN PRIVATE KEY-----" on a line of its own`)
}

// assertion signs the JWT with which the client proves itself to audience (RFC 7523), with the best
// of the algorithms that the provider lists.
func (k signingKey) assertion(clientID, keyID, audience string, algorithms []string) (string, error) {
	listed := slices.IndexFunc(k.algorithms, func(a string) bool { return slices.Contains(algorithms, a) })
	now := time.Now()
	token := jwt.NewWithClaims(jwt.GetSigningMethod(k.algorithms[max(listed, 0)]), jwt.MapClaims{
		"iss": clientID, "sub": clientID, "aud": audience, "jti": rand.Text(),
		"iat": now.Unix(), "exp": now.Add(5 * time.Minute).Unix(),
	})
	if keyID != "" {
		token.Header["kid"] = keyID
	}
	return token.SignedString(k.key)
}
