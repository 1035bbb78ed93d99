package runtime

import (
	"io"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/internal/stdio"
)

// Stdio runs command, a program and its arguments, as a child process. No shell reads the command.
// A bare name is looked for on this process's PATH, and a relative path starts from [WithDir].
//
// The child gets the path, home, locale, temporary folder, proxy, certificate, toolchain and display
// settings of the environment, those that choose an account or a cluster, such as AWS_PROFILE and
// KUBECONFIG, and what [WithEnv] adds. It ends with the session, or with this process.
func Stdio(command []string, opts ...StdioOption) Transport {
	t := &stdio.Transport{Command: slices.Clone(command)}
	for _, opt := range opts {
		opt.applyToStdio(t)
	}
	return t
}

// A StdioOption configures [Stdio].
type StdioOption interface{ applyToStdio(*stdio.Transport) }

type stdioOption func(*stdio.Transport)

func (o stdioOption) applyToStdio(t *stdio.Transport) { o(t) }

// WithEnv sets an environment variable for the child. Its value is masked in errors and logs.
func WithEnv(name, value string) StdioOption {
	return stdioOption(func(t *stdio.Transport) { t.Env = append(t.Env, name+"="+value) })
}

// WithInheritedEnv gives the child this process's whole environment, secrets included.
func WithInheritedEnv() StdioOption {
	return stdioOption(func(t *stdio.Transport) { t.InheritEnv = true })
}

// WithoutEnv keeps the named variables of this process from the child, whatever else it inherits.
func WithoutEnv(names ...string) StdioOption {
	return stdioOption(func(t *stdio.Transport) { t.Withheld = append(t.Withheld, names...) })
}

// WithDir sets the child's working folder. The default is this process's.
func WithDir(dir string) StdioOption {
	return stdioOption(func(t *stdio.Transport) { t.Dir = dir })
}

// WithStderr copies the child's standard error to w, unaltered. By default only its end is kept, for errors.
func WithStderr(w io.Writer) StdioOption {
	return stdioOption(func(t *stdio.Transport) { t.Stderr = w })
}
