package redact

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestSetMasksEverySpelling(t *testing.T) {
	var s Set
	s.Add("Bearer token-one", `pa"ss/word`, "true", "token-one-longer")
	s.AddURL("postgres://app:db-password@host/db?sslkey=query-secret")
	s.AddRotating("rotating-1")
	got := s.Text(`token-one token-one-longer pa\"ss/word pa%22ss%2Fword true db-password query-secret rotating-1`)
	if want := "[redacted] [redacted] [redacted] [redacted] true [redacted] [redacted] [redacted]"; got != want {
		t.Errorf("got %q", got)
	}
	err := s.Error(fmt.Errorf("sent token-one: %w", io.EOF))
	if err.Error() != "sent [redacted]: EOF" || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestAnOrdinaryPasswordIsMaskedOnlyInItsPlace(t *testing.T) {
	var s Set
	s.AddValue("DATABASE_URL", "postgres://app:postgres@db/shop")
	got := s.Credentials("postgres://app:postgres@db/shop is a postgres database")
	if want := "postgres://app:[redacted]@db/shop is a postgres database"; got != want {
		t.Errorf("got %q", got)
	}
}
