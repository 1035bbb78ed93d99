package redact

import (
	"slices"
	"strings"
	"testing"
)

// TestClassifier is the one table of what is secret. Each row is a command, whose words are parted
// by "|". «…» marks what init replaces and messages hide, and ‹…› a credential within it, which
// is also masked in a catalogue when a server repeats it alone.
func TestClassifier(t *testing.T) {
	for _, row := range []string{
		// Names.
		"API_KEY=«‹tok123456›»",
		"GITHUB_PAT=«‹tok123456›»",
		"MYSQL_PWD=«‹tok123456›»",
		"SSH_PASSPHRASE=«‹correct horse battery staple›»",
		"DB_PASSWORD=«postgres»",
		"AUTH_MODE=«client_credentials»",
		"SORT_KEY=«created_at»",
		"MAX_TOKENS=«100000»|TOKEN_REFRESH_INTERVAL=«300000»|AUTH_CACHE=«600000»",
		"KEY_FIELD=«created_at»|TOKEN_STORAGE=«file_system»|OAUTH_FLOW=«on_behalf_of»|MCP_AUTH=«api_key»",
		"GIT_AUTHOR_DATE=«2024-01-01»|AUTHORS=«user_id»|KEYCLOAK_CLIENT=«my-client»|TOKENIZER=«cl100k_base»",
		"KEYCLOAK_CLIENT_SECRET=«‹my-secret›»|AUTHOR_TOKEN=«‹my-token›»|KEYWORD_API_KEY=«‹tok123456›»",
		"API_KEY_BACKEND=«‹tok123456›»|DB_PASSWORD_SOURCE=«‹made_up_secret›»",
		"AUTHORIZATION=«‹tok123456›»|MCP_AUTH=«‹made_up_secret›»",
		"PATH=/usr/bin|PWD=/home/ann|COMPAT=legacy-1|--bypass|cache-1",
		// Flags.
		"--api-key|«‹tok123456›»|--token=«‹tok654321==›»|--verbose",
		"--token|«‹-tok123456›»",
		"--no-auth|--stdio|--auth|-v",
		"docker|run|-e|GITHUB_TOKEN=«‹tok123456›»|-e|OTHER_TOKEN|-e|MODE=read-only|ghcr.io/x/oauth-proxy:1.2",
		"--env=GITHUB_TOKEN=«‹tok123456›»",
		"-eGITHUB_TOKEN=«‹tok123456›»",
		"java|-Dapi.key=«‹tok123456›»|-Dspring.datasource.password=«‹a b 123456›»|-jar|s.jar",
		"--header=Authorization: Bearer «‹tok123456›»",
		"--header|Authorization:«‹tok123456›»|-H|X-Depot: «north-12»",
		"--header|Cookie: «theme=dark; sid=‹tok123456›»",
		// JSON.
		`--config|{"apiKey":"«‹tok123456›»","region":"eu-west-1","auth":{"on":true},"tokenLimit":5}`,
		`HEADERS={"Authorization": "Bearer «‹tok123456›»", "Notion-Version": "2022-06-28"}`,
		`"{\"client_secret\":\"«‹tok123456›»\"}"`,
		`{'password': '«‹it\'s 123456›»'}`,
		`{"password":«123456»,"apiKeys":«["a1", "b2"]»}`,
		// Scripts.
		"cmd|/c|set API_KEY=«‹tok123456›»&& srv /password:«‹tok654321›»",
		`pwsh|-Command|$env:API_KEY="«‹tok123456›»"; srv`,
		"sh|-c|export API_KEY=«‹tok123456›»;srv",
		"sh|-c|API_KEY=«‹tok123456›» my-server --stdio",
		"/bin/bash|-lc|cd x; srv --api-key «‹tok123456›» --port 80",
		`sh|-c|export TOKEN="«‹a b 123456›»"; srv -H 'X-Key: «‹c d 123456›»' --db 'pg://«u:‹pw123456›»@db' # now`,
		"sh|-c|srv --api-key $API_KEY --token $(cat token) --secret ${SECRET:-none}",
		// Connection strings.
		"Server=db;User Id=sa;Password=«‹pw 123456›»;Encrypt=true",
		"Driver={SQL};UID=sa;PWD=«‹{pw;123456}›»;",
		"Password=«‹pw123456›;Server=db»",
		"Endpoint=sb://bus/;SharedAccessKey=«‹a+b/123456=›»",
		"host=db user=u password=«‹pw123456›» dbname=shop",
		"host=db password='«‹pw 123456›»'",
		"app:«‹pw123456›»@tcp(db:3306)/shop",
		"app:«‹pw123456›»@db.internal:5432/shop|img:tag@sha256:12ab",
		"-u|«ann:‹pw123456›»|--user|1000:1000|--user|«www-data:www-data»",
		"NEO4J_AUTH=«neo4j/‹pw123456›»|--basic-auth|«ann:‹pw654321›»",
		"jdbc:oracle:thin:scott/«‹pw123456›»@db:1521/x",
		// URLs.
		"postgres://«u:‹pw!%40123›»@h/db",
		"postgres://«u:‹pw%2f123›»@/db?host=«/var/run»",
		"postgresql://«u:‹pw#123456›»@db/db",
		"postgresql://«u:‹p/w?123@456›»@db/db",
		"postgresql://«u:12/p@ss/w»@db/db",
		`mysql://«u:‹p w"123456›»@db/db`,
		"https://host/«‹mcp;jsessionid=0123456789abcdef0123›»",
		"redis://«:‹pw123456›»@h:6379",
		"mongodb://«u:‹pw123456›»@h1:27017,h2/db",
		"jdbc:postgresql://h/db?user=«ann»&password=«‹pw123456›»",
		"jdbc:sqlserver://h:1433;user=sa;password=«‹pw123456›»;encrypt=true",
		"--db=mysql://«u:‹pw123456›»@h/db",
		"https://«‹tok123456›»@host/mcp",
		"https://host/mcp?code=«‹abcdefghij0123456789›»|https://host/mcp?code=«en_GB-1»",
		"https://host/mcp?key=«‹tok123456›»&sort_key=«created_at»&«nameless»",
		"https://hooks.example/services/T0/B0/«‹ABCDabcdefghij0123456789ab›»",
		"https://host/s/«‹abcdefghij0123456789abcdefghij%3D%3D›»/mcp",
		"https://host/«‹3f2b8c1e-7a4d-4e9b-b1c2-0d9e8f7a6b5c›»/sse",
		"https://host/«my-long-server-name-v2-prod»/mcp",
		"http://localhost:3000/@scope/mcp|file:///data/0123456789abcdef0123.db|https://${HOST}/mcp?key=${KEY}",
		// Values with no name.
		"srv|«‹ghp_" + "abcdefghij0123456789›»",
		"-t|«a1b2c3d4e5f6a7b8c9d0»",
		"npx|-y|@modelcontextprotocol/server-postgres@0.6.2|mcp-server-sqlite3-readonly-tools|npm:pkg@1.2",
	} {
		unmark := strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")
		words := strings.Split(unmark.Replace(row), "|")
		var marked []string
		for i, found := range InCommand(words) {
			marked = append(marked, Replace(words[i], found, func(s Secret) string { return "«" + s.Value + "»" }))
		}
		if got, want := strings.Join(marked, "|"), strings.NewReplacer("‹", "", "›", "").Replace(row); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		var set Set
		set.AddCommand(words)
		credentials := between(row, "‹", "›")
		for _, credential := range credentials {
			if got := set.Credentials(credential); got != Mask {
				t.Errorf("%s: a catalogue would show %q", row, got)
			}
		}
		for _, doubt := range between(row, "«", "»") {
			if !strings.Contains(doubt, "‹") && !strings.Contains(doubt, "@") && set.Credentials(doubt) != doubt {
				t.Errorf("%s: %q would be masked in a catalogue", row, doubt)
			}
		}
	}
}

func between(text, opening, closing string) []string {
	found := strings.Split(text, opening)[1:]
	for i := range found {
		found[i], _, _ = strings.Cut(found[i], closing)
	}
	return found
}

func FuzzClassifier(f *testing.F) {
	f.Add(`pg://u:p@h/x?token=a&b#c --key "d" {"password":"e"};PWD={f`)
	f.Fuzz(func(t *testing.T, text string) {
		found := slices.Concat(InURL(text), InValue("", text), InCommand([]string{"sh", "-c", text})[2])
		if got := Replace(text, found, func(s Secret) string { return s.Value }); got != text {
			t.Errorf("the secrets of %q do not lie where they say: %q", text, got)
		}
		if len(URI(text)) > len(text) {
			t.Errorf("%q grew to %q", text, URI(text))
		}
	})
}
