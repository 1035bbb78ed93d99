package main

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// variables holds the names that init puts in place of secrets, each with what it stands for.
type variables map[string]string

// hideSecrets replaces every header and environment value, and all else that may be secret.
// New names begin with prefix.
func (v variables) hideSecrets(server *project.Server, prefix string) {
	hideFound := func(text string, found []redact.Secret, where string) string {
		return redact.Replace(text, found, func(s redact.Secret) string {
			return v.hide(s.Value, describeSecret(s)+" in "+where, prefix, s.Name)
		})
	}
	server.URL = hideFound(server.URL, redact.InURL(server.URL), "the URL")
	server.URL, _, _ = strings.Cut(server.URL, "#") // a fragment is never sent
	for i, found := range redact.InCommand(server.Command) {
		server.Command[i] = hideFound(server.Command[i], found, "the command")
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		scheme, value := redact.CutScheme(server.Headers[name])
		if scheme != "" {
			server.Headers[name] = scheme + v.hide(value, "the token in header "+name, prefix, "token")
		} else {
			server.Headers[name] = v.hide(value, "header "+name, prefix, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		value := server.Env[name]
		yours, isSet := os.LookupEnv(name)
		meansOther := isSet && yours != value // ${HOME} would expand without complaint, to the wrong value
		switch {
		case expand.Literal(value) == "":
		case meansOther, v[name] != "":
			server.Env[name] = v.hide(value, "the command's variable "+name, prefix, name)
		default:
			server.Env[name] = "${" + name + "}"
			v[name] = "the command's variable of that name"
		}
	}

	auth := &server.OAuth
	auth.ClientSecret = v.hide(auth.ClientSecret, "the OAuth client's secret", prefix, "client_secret")
	if !isFile(auth.PrivateKey) {
		auth.PrivateKey = v.hide(auth.PrivateKey, "the OAuth client's private key", prefix, "private_key")
	}
	for _, name := range slices.Sorted(maps.Keys(auth.Params)) {
		if redact.NamesSecret(name) {
			auth.Params[name] = v.hide(auth.Params[name], "the OAuth parameter "+name, prefix, name)
		}
	}
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func describeSecret(s redact.Secret) string {
	unnamed := map[string]string{
		redact.NameUserInfo: "what precedes the @",
		redact.NamePathKey:  "the key in the path",
		redact.NameQuery:    "the nameless part of the query",
		redact.NameKey:      "the key",
	}
	return cmp.Or(unnamed[s.Name], "the value of "+s.Name)
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// hide returns a reference to a new variable, or value itself if it holds only references.
func (v variables) hide(value, meaning, prefix, name string) string {
	if strings.Trim(expand.Literal(value), ": ") == "" {
		return value
	}
	name = notInVariable.ReplaceAllString(strings.ToUpper(prefix+"_"+name), "_")
	name = cmp.Or(strings.Trim(name, "_0123456789"), "SECRET")
	for base, n := name, 2; v[name] != ""; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	v[name] = meaning
	return "${" + name + "}"
}
