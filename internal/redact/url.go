package redact

import (
	"regexp"
	"slices"
	"strings"
)

// An address is a URL cut into its parts. It is cut as text, since net/url refuses much that
// drivers accept (several hosts, no host, a raw # in a password), and templates and ${NAME} too.
// The parts keep their separators, so that joined they are the URL again.
type address struct {
	scheme, user, host, path, query, fragment string
}

var (
	schemePart = regexp.MustCompile(`^[A-Za-z][\w+.:-]*://`)
	webScheme  = regexp.MustCompile(`(?i)^((http|ws)s?://)?$`)
	// wellFormedUser ends at the last @ before the path.
	wellFormedUser = regexp.MustCompile(`^[^/?#]*@`)
	// rawPassword has characters that should have been escaped. It ends at the first @ that a host follows.
	rawPassword = regexp.MustCompile(`(?s)^([^/?#:\[]*:.*?@)[^@#?/ ]*(?:/|\?\w+=|$)`)
	hostAndPort = regexp.MustCompile(`^[^/?#:@]*:(\d+|\$?\{[^}]*\})([/?,;]|$)`)
	// afterUser skips a template's expressions, such as {?page}, in which ? and # are operators.
	afterUser = regexp.MustCompile(`(?s)^([^/?#{]*)((?:\{[^}]*\}|[^?#])*)(\?(?:\{[^}]*\}|[^#])*)?(.*)$`)
)

func cutURL(raw string) address {
	a := address{scheme: schemePart.FindString(raw)}
	rest := raw[len(a.scheme):]
	a.user = wellFormedUser.FindString(rest)
	if match := rawPassword.FindStringSubmatch(rest); match != nil && !hostAndPort.MatchString(rest) {
		a.user = rest[:max(len(a.user), len(match[1]))]
	}
	parts := afterUser.FindStringSubmatch(rest[len(a.user):])
	a.host, a.path, a.query, a.fragment = parts[1], parts[2], parts[3], parts[4]
	return a
}

func (a address) isWeb() bool { return webScheme.MatchString(a.scheme) }

// InURL finds the secrets in a server's URL, which may lack its scheme.
func InURL(raw string) []Secret {
	f := finder{text: raw}
	f.scanURL(0, len(raw))
	f.scanAssignments()
	return f.found
}

var (
	embeddedURL = regexp.MustCompile("[A-Za-z][\\w+.:-]*://[^\\s\"`<>\\\\]*")
	// driverPassword matches addresses with no "://": Oracle's, Go's for MySQL, and user:password@host:port.
	driverPassword = regexp.MustCompile(`jdbc:oracle:\w+:\w+/([^\s"@]+)@|` +
		`\b\w+:([^\s"/]+)@(?:tcp\(|unix\(|[\w.-]+:\d{2,5}\b)`)
)

func (f *finder) scanURLs() {
	if !strings.Contains(f.text, ":") {
		return
	}
	for _, at := range embeddedURL.FindAllStringIndex(f.text, -1) {
		start, end := at[0], at[1]
		if f.charBefore(start) == "'" {
			end = start + lengthUntil(f.text[start:end], "'")
		}
		f.scanURL(start, end)
	}
	for _, at := range driverPassword.FindAllStringSubmatchIndex(f.text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5]) // of whichever group matched
		f.note("password", Evident, at[0], start, end)
	}
}

// scanURL finds the secrets in the URL at text[start:end].
func (f *finder) scanURL(start, end int) {
	a := cutURL(f.text[start:end])
	at := start + len(a.scheme)
	f.scanUser(a, at, end)

	at += len(a.user) + len(a.host)
	for segment := range strings.SplitSeq(a.path, "/") {
		if a.isWeb() {
			f.note(NamePathKey, levelByShape(segment), at, at, at+len(segment))
		}
		at += len(segment) + len("/")
	}
	if a.query == "" {
		return
	}
	for argument := range strings.SplitSeq(a.query[len("?"):], "&") {
		name, value, named := strings.Cut(argument, "=")
		if !named || strings.HasPrefix(value, "=") {
			name, value = NameQuery, argument
		}
		level := levelOfArgument(name, value)
		if name == "code" { // Azure Functions takes its key under this name
			level = max(level, levelByShape(value))
		}
		stop := at + len(argument)
		// Only the scan for assignments calls one Evident, as it knows better where a value in prose ends.
		f.note(name, max(Possible, min(level, Likely)), at, stop-len(value), stop)
		at = stop + len("&")
	}
}

// scanUser judges what precedes the @ of a URL, which starts at text[start] and ends by text[end].
func (f *finder) scanUser(a address, start, end int) {
	stop := start + len(a.user) - len("@")
	user, _, hasPassword := strings.Cut(a.user, ":")
	widest := stop
	if !a.isWeb() && strings.Contains(a.user+a.host, ":") {
		// A password may hold / and @ unescaped, so that only the last @ is sure to be past it.
		widest = start + strings.LastIndexByte(f.text[start:end], '@')
	}
	if widest > start {
		f.note(NameUserInfo, Possible, start, start, widest)
	}
	switch {
	case hasPassword:
		f.note("password", Evident, start, start+len(user)+len(":"), stop)
		f.note("token", levelByShape(user), start, start, start+len(user))
	case a.user != "" && a.isWeb():
		// A lone user name is an address (mail://ann@host) except on the web, where it is a token.
		f.note("token", Evident, start, start, stop)
	}
}

var namesSignature = regexp.MustCompile(`(?i)(^|[-_])(sig|signature)$`)

// levelOfArgument judges an argument of a query, where a signature grants access too.
func levelOfArgument(name, value string) Level {
	if namesSignature.MatchString(name) || issuedToken.MatchString(value) {
		return Evident
	}
	return levelByName(name, value)
}

// URL returns raw as a message may show it: without user, query and fragment, and with any key in
// its path masked. It also serves for a URL that does not parse.
func URL(raw string) string {
	bare := Location(raw)
	return Replace(bare, InURL(bare), func(Secret) string { return Mask })
}

// Location is like [URL] but leaves the path whole. It is for a public address that the user may
// have to copy, such as an issuer's with a tenant's id in it.
func Location(raw string) string {
	a := cutURL(raw)
	if a.scheme == "" && strings.Contains(a.query+a.fragment, "@") {
		return "" // all before the @ may be a password
	}
	return a.scheme + a.host + a.path
}

var (
	// databaseScheme matches the URIs in which a raw / before the @ is more likely a password's than a path's.
	databaseScheme = regexp.MustCompile(`(?i)sql|postgres|maria|mongo|redis|amqp|jdbc|oracle|clickhouse|neo4j|bolt`)
	// pathProperty matches JDBC's ;name=value.
	pathProperty = regexp.MustCompile(`;([\w.-]+)=([^;]*)`)
)

// URI returns a resource's URI or URI template without its passwords and tokens. All else stays
// byte for byte, since the client sends it back. A part with a template's braces is a variable.
func URI(uri string) string {
	a := cutURL(driverLogin.ReplaceAllString(uri, "$1$2$3$4"))
	hasCredential := strings.Contains(a.user, ":") || a.isWeb()
	mayBePath := strings.Contains(a.user, "/") && !databaseScheme.MatchString(a.scheme)
	_, password, _ := strings.Cut(a.user, ":")
	isVariable := strings.HasPrefix(password, "{") || strings.HasSuffix(a.user, "}@")
	if a.scheme != "" && hasCredential && !mayBePath && !isVariable {
		a.user = ""
	}
	place := pathProperty.ReplaceAllStringFunc(a.host+a.path, func(property string) string {
		if isCredentialArgument(property[len(";"):]) {
			return ""
		}
		return property
	})
	arguments := strings.Split(strings.TrimPrefix(a.fragment, "#"), "&")
	if slices.ContainsFunc(arguments, isCredentialArgument) {
		kept := strings.Join(slices.DeleteFunc(arguments, isCredentialArgument), "&")
		a.fragment = strings.TrimSuffix("#"+kept, "#")
	}
	return a.scheme + a.user + place + queryWithoutCredentials(a.query) + a.fragment
}

// driverLogin matches the start of Oracle's address or Go's for MySQL: the user, and the password if it is no variable.
var driverLogin = regexp.MustCompile(`^(jdbc:oracle:\w+:\w+)/[^{@]+(@)|^(\w+):[^{/]+(@(?:tcp|unix)\()`)

func queryWithoutCredentials(query string) string {
	// What a template appends, as in ?token=abc{&page}, is not part of the last argument.
	fixed, appended, isTemplate := strings.Cut(strings.TrimPrefix(query, "?"), "{&")
	arguments := strings.Split(fixed, "&")
	if !slices.ContainsFunc(arguments, isCredentialArgument) {
		return query
	}
	kept := strings.Join(slices.DeleteFunc(arguments, isCredentialArgument), "&")
	switch {
	case kept != "" && isTemplate:
		return "?" + kept + "{&" + appended
	case kept != "":
		return "?" + kept
	case isTemplate:
		return "{?" + appended
	}
	return ""
}

func isCredentialArgument(argument string) bool {
	name, value, _ := strings.Cut(argument, "=")
	if value == "" || strings.ContainsAny(value, "{}") {
		return false
	}
	level := levelOfArgument(name, value)
	// A bare "key" often names a row, even with a random value.
	isKey := level == Likely && name != "key" && levelByShape(value) == Likely
	isPassword := namesPassword.MatchString(snakeCase(name)) && len(value) >= minSecret // unlike pass=2
	return level == Evident || isKey || isPassword
}
