import "./channel.js";
import "./keys.js";
import "./titles.js";
import { connect } from "./socket.js";

connect();
