package codec

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
)

// Each order undoes what the others have taught the index.
func TestMembersInAnyOrderFromManyGoroutines(t *testing.T) {
	want := item{ID: 1, InStock: true, Price: 2.5, Summary: "s", Tags: []string{}, Title: "t"}
	var group sync.WaitGroup
	for _, text := range []string{
		`{"id":1,"inStock":true,"price":2.5,"summary":"s","tags":[],"title":"t"}`,
		`{"title":"t","tags":[],"summary":"s","price":2.5,"inStock":true,"id":1}`,
		"{\n \"id\": 1 ,\n \"inStock\":  true,\"price\":2.5,\"summary\": \"s\",\"tags\":[ ],\"title\":\"t\"\n}",
		`{"idx":9,"\u0069d" : 1,"ID":9,"price":2.5,"title":"x","title":"t","inStock":true,"summary":"s","tags":[]}`,
	} {
		group.Go(func() {
			for range 200 {
				if got, err := decodeAs[item](text); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %+v, %v", text, got, err)
					return
				}
			}
		})
	}
	group.Wait()
}

type wide struct{}

func (*wide) describe(d *Description) {
	for i := range 100 {
		d.Const(fmt.Sprint("m", i), fmt.Sprint(i))
	}
}

func TestAWideObjectMissesOnlyWhatIsMissing(t *testing.T) {
	text, _ := Encode(&wide{})
	_, err := decodeAs[wide](strings.Replace(string(text), `"m98"`, `"other"`, 1))
	if err == nil || !strings.HasSuffix(err.Error(), "schema: /m98: required, but missing") {
		t.Errorf("got %v", err)
	}
}
