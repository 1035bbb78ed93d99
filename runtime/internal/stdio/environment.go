package stdio

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// ordinaryNames are what a program needs to run and that is nobody's secret:
// path, home, locale, temporary folder, proxy, certificate authorities and toolchains; then the
// desktop; then what chooses an account or a cluster, without which a child would use the default one.
var ordinaryNames = slices.Sorted(strings.FieldsSeq(`
	PATH PATHEXT SHELL TERM HOME USER LOGNAME LANG LANGUAGE TZ TMPDIR TMP TEMP
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT UV_NATIVE_TLS
	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOTMPDIR GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE
	GOFLAGS GOTOOLCHAIN GOENV GOWORK GOEXPERIMENT CGO_ENABLED
	NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_DIR
	NPM_CONFIG_REGISTRY NPM_CONFIG_CACHE NPM_CONFIG_PREFIX NPM_CONFIG_CAFILE NPM_CONFIG_USERCONFIG
	PYTHONPATH PYTHONHOME PYTHONUTF8 PYTHONIOENCODING VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION
	PIP_INDEX_URL UV_CACHE_DIR UV_DEFAULT_INDEX UV_INDEX_URL UV_PYTHON
	JAVA_HOME DOTNET_ROOT CARGO_HOME RUSTUP_HOME GEM_HOME GEM_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
	LD_LIBRARY_PATH DYLD_LIBRARY_PATH DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
	PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_ARCHITECTURE

	DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS BROWSER

	KUBECONFIG HELM_KUBECONTEXT HELM_NAMESPACE KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT
	CONTAINER_HOST CONTAINER_CONNECTION DOCKER_CERT_PATH DOCKER_TLS_VERIFY
	AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE
	AWS_SDK_LOAD_CONFIG AWS_CA_BUNDLE AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE
	GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_QUOTA_PROJECT GOOGLE_CLOUD_LOCATION
	GOOGLE_CLOUD_REGION GOOGLE_PROJECT GCLOUD_PROJECT
	AZURE_CONFIG_DIR AZURE_SUBSCRIPTION_ID AZURE_TENANT_ID AZURE_CLIENT_ID AZURE_AUTHORITY_HOST
	AZURE_FEDERATED_TOKEN_FILE ARM_SUBSCRIPTION_ID ARM_TENANT_ID
	OCI_CLI_PROFILE OCI_CLI_CONFIG_FILE OS_CLOUD CLOUDFLARE_ACCOUNT_ID DIGITALOCEAN_CONTEXT
	DATABRICKS_HOST DATABRICKS_CONFIG_PROFILE DATABRICKS_CONFIG_FILE SNOWFLAKE_DEFAULT_CONNECTION_NAME
	GH_HOST GH_REPO GH_CONFIG_DIR GITHUB_HOST GITLAB_HOST TF_WORKSPACE PULUMI_STACK
	VAULT_ADDR VAULT_NAMESPACE NOMAD_ADDR NOMAD_NAMESPACE CONSUL_HTTP_ADDR
	PGHOST PGPORT PGDATABASE PGUSER PGSERVICE PGSERVICEFILE PGSSLMODE MYSQL_HOST MYSQL_TCP_PORT`))

// ordinaryPrefixes begin the names of whole families of such settings.
var ordinaryPrefixes = []string{
	"LC_", "XDG_", "AWS_ENDPOINT_URL",
	"CLOUDSDK_CONFIG", "CLOUDSDK_ACTIVE_CONFIG_NAME", "CLOUDSDK_CORE_", "CLOUDSDK_COMPUTE_", "CLOUDSDK_CONTAINER_",
}

func ordinary(name string) bool {
	name = strings.ToUpper(name)
	if _, listed := slices.BinarySearch(ordinaryNames, name); listed {
		return true
	}
	inFamily := slices.ContainsFunc(ordinaryPrefixes, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
	return inFamily && !redact.NamesSecret(name)
}

func (t *Transport) environment() []string {
	// This is os.Environ with PWD set to the child's folder, which os/exec does not do for an Env that it is given.
	inherited := slices.DeleteFunc((&exec.Cmd{Dir: t.Dir}).Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if slices.Contains(t.Withheld, name) {
			return true
		}
		return !t.InheritEnv && !ordinary(name)
	})
	return append(inherited, t.Env...)
}

// secrets returns what a child with this environment is given and might repeat in its log or its errors.
func (t *Transport) secrets(env []string) *redact.Set {
	secrets := new(redact.Set)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		secrets.AddValue(name, value)
		if !ordinary(name) && slices.Contains(t.Env, entry) {
			secrets.AddPossible(value)
		}
	}
	secrets.AddCommand(t.Command)
	return secrets
}
