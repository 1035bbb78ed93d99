package redact

import (
	"regexp"
	"strings"
)

// These patterns match a name as [snakeCase] spells it.
var (
	// mentionsSecret is broad. The short words are parts of too many others, so they count only at the end.
	mentionsSecret = regexp.MustCompile(`token|secret|key|passw|passphrase|passcode|credential|auth|cookie|signature|` +
		`bearer|mnemonic|(^|_)(pat|sig|jwt|pass|pw|pwd|creds)$`)
	// namesSetting matches the names that only mention a secret, such as AUTH_MODE and SORT_KEY.
	namesSetting = regexp.MustCompile(`_(mode|type|method|scheme|provider|strategy|algorithm|format|prefix|header|` +
		`url|uri|endpoint|host|domain|issuer|audience|region|sock|file|path|dir|id|name|user|email|scopes?)$|` +
		`(project|space|sort|order|group|partition|primary|foreign|routing|cache|public)_?key$`)
	// namesChoice matches those that are settings if they hold a choice, as KEY_FIELD=created_at does.
	// API_KEY_BACKEND may as well hold the backend's key.
	namesChoice = regexp.MustCompile(`_(field|column|param|location|source|storage|backend|flow|grant|realm|` +
		`policy|level|version|date)$`)
	// choice matches a value that is made of words, or is a date or a version.
	choice = regexp.MustCompile(`^([a-z]{1,14}([_.-][a-z]{1,14})*|\d{1,4}([.-]\d{1,4})*)$`)
	// lookalike matches the words that only contain a secret's name.
	lookalike = regexp.MustCompile(`author(s|ity)?(_|$)|key(word|space|board|ring|cloak|map)|(mon|tur|hot)key|tokeniz`)
	// authMethod matches the values that say how to log in, as in AUTH=api_key.
	authMethod = regexp.MustCompile(`^(?i:api.key|client.credentials|(authorization|device).code|service.account)$`)
	// namesQuantity matches those that are settings if they hold a number, such as MAX_TOKENS.
	namesQuantity = regexp.MustCompile(`tokens|(^|_)(max|min|limit|budget|count|size|length|ttl|timeout|lifetime|` +
		`expiry|expiration|age|interval|delay|cache|seconds|ms)($|_)`)
	// namesCursor matches the tokens that mark a place in a server's data.
	namesCursor = regexp.MustCompile(`(page|paging|pagination|next|prev|previous|continuation|continue|cursor|` +
		`sync|delta|resume|progress|start|starting|idempotency)_?token$`)
	// namesCredential is narrow: in anyone's data, a value of such a name is a credential.
	namesCredential = regexp.MustCompile(`(token|secret|password|passwd|passphrase)$|` +
		`(^|_)(pwd|jwt|credentials?|authorization|cookie)$|` +
		`(api|access|secret|private|auth|account|subscription|license|signing|encryption)_?key$`)
	// namesLogin matches the names whose value may be a user and a password together.
	namesLogin = regexp.MustCompile(`(^|_)(auth|credentials?|creds)$`)
	// namesPassword matches the names whose value is secret even if it is an ordinary word.
	namesPassword = regexp.MustCompile(`(secret|password|passwd|passphrase|(^|_)(pass|pwd))$`)

	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators   = strings.NewReplacer("-", "_", ".", "_", " ", "_")
	number       = regexp.MustCompile(`^[\d.]+$`)
)

// snakeCase spells apiKey, API_KEY, api.key and api-key alike.
func snakeCase(name string) string {
	return separators.Replace(strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}_$2")))
}

// NamesSecret reports whether a variable, flag or header of this name may hold a secret.
func NamesSecret(name string) bool {
	return levelByName(name, "") != None
}

// levelByName judges a value by the name that it is given to.
func levelByName(name, value string) Level {
	if name == "PWD" && strings.Trim(value[:min(len(value), 1)], "/") == "" {
		return None // the shell's folder; ODBC's PWD is a password
	}
	name = snakeCase(name)
	switch {
	case !mentionsSecret.MatchString(name):
		return None
	case !mentionsSecret.MatchString(lookalike.ReplaceAllString(name, "_")):
		return Possible
	case namesSetting.MatchString(name), namesCursor.MatchString(name):
		return Possible
	case namesChoice.MatchString(name) && choice.MatchString(value) && !strings.Contains(name, "passw"):
		return Possible
	case strings.Contains(name, "auth") && authMethod.MatchString(value):
		return Possible
	case namesQuantity.MatchString(name) && number.MatchString(value):
		return Possible
	case namesCredential.MatchString(name):
		return Evident
	}
	return Likely
}

// These patterns match a value that has no name.
var (
	// issuedToken matches what well-known issuers mark as their credentials, and private keys.
	issuedToken = regexp.MustCompile(`\b(?:(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|sk-(?:ant|proj|or)-|` +
		`[sr]k_(?:live|test)_|AIza|ya29\.|ntn_|sbp_|lin_api_)[\w-]{16,}|(?:sk-|hf_|npm_)[A-Za-z0-9]{20,}|` +
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)|-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]*?-----END [A-Z ]*KEY-----`)
	keyCharacters = regexp.MustCompile(`^[\w%+=:;~.-]+$`)
	longRun       = regexp.MustCompile(`[A-Za-z0-9]{16,}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	// plainWord matches what may as well be a word of a schema, also after a scheme such as Bearer.
	plainWord = regexp.MustCompile(`^((?i:bearer|basic|token) +)?[A-Za-z]{1,12}$`)
)

// levelByShape judges a value by how random it looks, as a key in a hosted server's address does.
func levelByShape(value string) Level {
	if !keyCharacters.MatchString(value) {
		return None
	}
	for _, run := range longRun.FindAllString(value, -1) {
		if hasDigit(run) && !number.MatchString(run) {
			return Likely
		}
	}
	mixedCase := value != strings.ToLower(value) && value != strings.ToUpper(value)
	switch {
	case len(value) < 24, strings.Contains(value, "."):
		return None
	case hasDigit(value) && mixedCase:
		return Likely
	case hasDigit(value), mixedCase:
		return Possible
	}
	return None
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }
