package stdio

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// ordinaryName matches what a program needs to run and that is nobody's secret:
// path, home, locale, temporary folder, proxy, certificate authorities and toolchains.
var ordinaryName = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`PATH|PATHEXT|SHELL|TERM|HOME|USER|LOGNAME|XDG_\w+_(HOME|DIRS?)`,
	`LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TMP|TEMP`,
	`(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|UV_NATIVE_TLS`,
	`GO(ROOT|PATH|BIN|CACHE|MODCACHE|TMPDIR|PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|FLAGS|TOOLCHAIN|ENV|WORK|EXPERIMENT)|CGO_ENABLED`,
	`NODE_PATH|NVM_DIR|VOLTA_HOME|PNPM_HOME|BUN_INSTALL|DENO_DIR|NPM_CONFIG_(REGISTRY|CACHE|PREFIX|CAFILE|USERCONFIG)`,
	`PYTHON(PATH|HOME|UTF8|IOENCODING)|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)|PIP_INDEX_URL|UV_(CACHE_DIR|DEFAULT_INDEX|INDEX_URL|PYTHON)`,
	`JAVA_HOME|DOTNET_ROOT|CARGO_HOME|RUSTUP_HOME|GEM_(HOME|PATH)|(ASDF|MISE)_(DATA_)?DIR|(DY)?LD_LIBRARY_PATH|DOCKER_(HOST|CONTEXT|CONFIG)`,
	`SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|USER(NAME|PROFILE)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|PROGRAM(DATA|FILES|FILES\(X86\))|PROCESSOR_ARCHITECTURE`,
}, "|") + `)$`)

func (t *Transport) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !t.InheritEnv && !ordinaryName.MatchString(name)
	})
	return append(inherited, t.Env...)
}

// secrets returns what the child is given and might repeat in its log or its errors.
func (t *Transport) secrets() *redact.Set {
	secrets := new(redact.Set)
	for _, entry := range t.environment() {
		name, value, _ := strings.Cut(entry, "=")
		if redact.NamesSecret(name) || !ordinaryName.MatchString(name) && slices.Contains(t.Env, entry) {
			secrets.Add(value)
		}
		secrets.AddURL(value)
	}
	for i, arg := range t.Command[1:] {
		previous := t.Command[i]
		if strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && redact.NamesSecret(previous) {
			secrets.Add(arg)
		}
		secrets.AddURL(arg)
		if split := strings.IndexAny(arg, "=:"); split > 0 { // --token=…, or a header
			value := strings.TrimSpace(arg[split+1:])
			if secrets.AddURL(value); redact.NamesSecret(arg[:split]) {
				secrets.Add(value)
			}
		}
	}
	return secrets
}
