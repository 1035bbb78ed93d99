package shop

type UserID int32

type UserPage struct {
	Users  []string `json:"users"`
	Paging *struct {
		Next    UserID `json:"next"`
		HasMore bool   `json:"has_more"`
	} `json:"paging"`
}

type Rows []int

type Tags struct{ Tags []string }
