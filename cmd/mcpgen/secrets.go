package main

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// secrets holds what the user gave to reach a server, which a server may well repeat.
type secrets struct {
	// all is masked in messages, where masking too much costs little.
	all redact.Set
	// certain is masked in the catalogue too. There a mistake would change a name or an enum
	// value, so it leaves out settings such as AUTH_MODE=bearer and PASSWORD=postgres.
	certain redact.Set
}

var (
	credentialName = regexp.MustCompile(`(?i)(token|secret|passw(or)?d|(api|access|private|secret)[-_]?key|authorization|cookie|_pat)$`)
	plainWord      = regexp.MustCompile(`^[A-Za-z]{0,12}$`)
)

// add notes the value of a header, a variable or a flag, if it or its name suggests a secret.
func (s *secrets) add(name, value string) {
	s.addURL(value)
	if credentialName.MatchString(name) && !plainWord.MatchString(value[strings.LastIndexByte(value, ' ')+1:]) {
		s.certain.Add(value)
	}
	if redact.NamesSecret(name) || credentialName.MatchString(name) {
		s.all.Add(strings.Split(value, "\n")...) // a child's log is masked a line at a time
	}
}

func (s *secrets) addURL(raw string) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return
	}
	s.all.AddURL(raw)
	if u.User != nil {
		password, _ := u.User.Password()
		s.add("password", password)
		s.add("authorization", base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	for name, values := range u.Query() {
		for _, value := range values {
			s.add(name, value)
		}
	}
}

func (s *secrets) addServer(server project.Server) {
	s.addURL(server.URL)
	for name, value := range server.Headers {
		s.add(name, value)
		s.all.Add(value)
	}
	for name, value := range server.Env {
		s.add(name, value)
		if !filepath.IsAbs(value) {
			s.all.Add(value)
		}
	}
	for i := range server.Command {
		s.add(argumentAt(server.Command, i))
	}
	if server.InheritEnv {
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			s.add(name, value)
		}
	}
}

var assignment = regexp.MustCompile(`(?s)^([\w-]+)(?:=|: )(.*)$`)

// argumentAt returns the value that ends one word of a command, and the name that it is given
// to, as in --token=X, --token X, TOKEN=X or "Authorization: X".
func argumentAt(words []string, i int) (name, value string) {
	if parts := assignment.FindStringSubmatch(words[i]); parts != nil {
		return parts[1], parts[2]
	}
	if i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") && !strings.HasPrefix(words[i], "-") {
		return words[i-1], words[i]
	}
	return "", words[i]
}
