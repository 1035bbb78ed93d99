package oauth

import (
	"net/http"
	"reflect"
	"testing"
)

func TestChallengeOf(t *testing.T) {
	for _, test := range []struct {
		headers []string
		want    challenge
	}{
		{[]string{`Bearer`}, challenge{bearer: true}},
		{[]string{`bearer Scope = "a  b",ERROR=invalid_token`}, challenge{bearer: true, scopes: []string{"a", "b"}, code: "invalid_token"}},
		{[]string{`Bearer resource_metadata=https://h/m?a=b, realm=x`}, challenge{bearer: true, metadataURL: "https://h/m?a=b"}},
		{[]string{`Bearer error_description="use \"scope=x\", Basic", scope="a\b"`}, challenge{bearer: true, scopes: []string{"ab"}}},
		{[]string{`Basic scope="no", DPoP algs="ES256", scope="yes"`}, challenge{other: true, dpop: true, scopes: []string{"yes"}}},
		{[]string{`Negotiate YWJj==`, `Bearer scope=a`, `DPoP scope=a`}, challenge{other: true, bearer: true, dpop: true, scopes: []string{"a"}}},
	} {
		if got := challengeOf(&http.Response{Header: http.Header{"Www-Authenticate": test.headers}}); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%q\ngot  %+v\nwant %+v", test.headers, got, test.want)
		}
	}
}
