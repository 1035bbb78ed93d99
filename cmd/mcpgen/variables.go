package main

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// variables holds the names that init puts in place of secrets, each with what it stands for.
type variables map[string]string

var (
	notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)
	authScheme    = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	embeddedURL   = regexp.MustCompile(`\w+://[^\s"'#]+`)
	// urlParts splits off the user and the query, also where ${NAME} would stop net/url.
	urlParts = regexp.MustCompile(`(?s)^([^/?#@]*://)?(?:([^/?#]*)@)?([^?#]*)(?:\?([^#]*))?`)
)

// hideSecrets replaces every header and environment value, a URL's credentials and query, and the
// arguments that are named like secrets. New names begin with prefix.
func (v variables) hideSecrets(server *project.Server, prefix string) {
	server.URL = v.hideInURL(server.URL, prefix)
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		value := server.Headers[name]
		if scheme := authScheme.FindString(value); scheme != "" {
			server.Headers[name] = scheme + v.hide(value[len(scheme):], "the token in header "+name, prefix, "token")
		} else {
			server.Headers[name] = v.hide(value, "header "+name, prefix, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		value := server.Env[name]
		switch yours, set := os.LookupEnv(name); {
		case expand.Literal(value) == "":
		case set && yours != value: // ${HOME} would expand without complaint, to the wrong value
			server.Env[name] = v.hide(value, "the command's variable "+name, prefix, name)
		default:
			server.Env[name], v[name] = "${"+name+"}", "the command's variable of that name"
		}
	}
	words := slices.Clone(server.Command)
	for i, word := range words {
		name, value := argumentAt(words, i)
		start := strings.TrimSuffix(word, value)
		if redact.NamesSecret(name) {
			server.Command[i] = start + v.hide(value, "the command's argument "+name, prefix, name)
		} else {
			server.Command[i] = start + embeddedURL.ReplaceAllStringFunc(value, func(url string) string { return v.hideInURL(url, prefix) })
		}
	}
}

func (v variables) hideInURL(url, prefix string) string {
	if expand.Literal(url) == "" {
		return url
	}
	parts := urlParts.FindStringSubmatch(url)
	url, user, path, query := parts[1], parts[2], strings.Split(parts[3], "/"), parts[4]
	if user != "" {
		url += v.hide(user, "what precedes the @ in the URL", prefix, "credentials") + "@"
	}
	for i, segment := range path {
		if i > 0 && isPathKey(segment) {
			path[i] = v.hide(segment, "the key in the URL's path", prefix, "path_key")
		}
	}
	url += strings.Join(path, "/")
	separator := "?"
	for argument := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		if name, value, found := strings.Cut(argument, "="); found {
			url += separator + name + "=" + v.hide(value, name+" in the URL's query", prefix, name)
		} else {
			url += separator + v.hide(argument, "the nameless part of the URL's query", prefix, "query")
		}
		separator = "&"
	}
	return url
}

// hide returns a reference to a new variable, or value itself if it holds only references.
func (v variables) hide(value, meaning, prefix, name string) string {
	if strings.Trim(expand.Literal(value), ": ") == "" {
		return value
	}
	name = strings.Trim(notInVariable.ReplaceAllString(strings.ToUpper(prefix+"_"+name), "_"), "_0123456789")
	for v[name] != "" {
		name += "_2"
	}
	v[name] = meaning
	return "${" + name + "}"
}
