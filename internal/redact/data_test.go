package redact

import (
	"cmp"
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	var given Set
	given.AddValue("MAPS_KEY", "given-123456")
	given.AddGiven("REPOSITORY", "acme/shop")
	for data, want := range map[string]string{
		`{"password": "word", "n": 12345678901234567890.0}`: `{"password": "[redacted]", "n": 12345678901234567890.0}`,
		`[{"headers":{"Authorization":"Bearer a1"}}]`:       `[{"headers":{"Authorization":"Bearer [redacted]"}}]`,
		`{"text":"{\"api_key\": \"a1\", \"token\": null}"}`: `{"text":"{\"api_key\": \"[redacted]\", \"token\": null}"}`,
		`"see pg://u:word@h and https://h/?token=a1&p=2."`:  `"see pg://u:[redacted]@h and https://h/?token=[redacted]\u0026p=2."`,
		`{"given-123456":"is \u0067iven-123456"}`:           `{"[redacted]":"is [redacted]"}`,

		`{"nextPageToken":"a1","key":"PROJ-1","author":"a1","token":"USDC","signature":"f(x)","repo":"acme/shop"}`: "",
		`"Invalid token: expired. password: required. https://h/commit/0123456789abcdef0123456789?tab=files"`:      "",
	} {
		want = cmp.Or(want, data)
		for range 2 { // masking again changes nothing
			got, err := JSON([]byte(data), given.Credentials)
			if err != nil || string(got) != want {
				t.Errorf("JSON(%s) = %s, %v; want %s", data, got, err, want)
			}
			data = string(got)
		}
	}
	if _, err := JSON([]byte(`{"a":`), nil); err == nil {
		t.Error("half a value was accepted")
	}
}

func TestObserve(t *testing.T) {
	ctx, known := Observe(t.Context())
	if got := known("abc"); got != "abc" {
		t.Errorf("before an offer: %q", got)
	}
	Offer(ctx, strings.ToUpper)
	if got := known("abc"); got != "ABC" {
		t.Errorf("after an offer: %q", got)
	}
}

func BenchmarkText(b *testing.B) {
	for name, unit := range map[string]string{
		"records": `{"id":17,"title":"Fix the build","url":"https://host/a/b?tab=1","author":"ann"},`,
		"names":   "a_token=",
		"quotes":  `key="`,
		"urls":    "a://b:",
	} {
		for size, bytes := range map[string]int{"100kB": 1e5, "1MB": 1e6} {
			text := strings.Repeat(unit, bytes/len(unit))
			b.Run(name+"/"+size, func(b *testing.B) {
				for b.Loop() {
					Text(text)
				}
			})
		}
	}
}
