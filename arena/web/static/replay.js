import { pageData } from "dom";
import { mountViewer } from "viewer";

mountViewer(document.getElementById("viewer"), pageData());
